"""Working out whether a name with no type is a person's, an organisation's or a place's."""
