"""Reading a text once, into statements and their claims."""
