"""A result in the forms that users take away."""
