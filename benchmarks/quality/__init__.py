"""How often the product is right on labelled data: python -m benchmarks.quality DATA SUITE...

`sets` describes the files that DATA must hold. Each suite's docstring defines its figures.
"""
