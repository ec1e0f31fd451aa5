"""Arguments that several tools take."""

from typing import Annotated

from pydantic import Field

from graph.validation import Time

SOURCE = "mcp"

Few = Annotated[int, Field(ge=1, le=100, description="The most results to give.")]
AsOf = Annotated[Time | None, Field(description="Ask what was true at this ISO 8601 date or time.")]
