"""The models that group mentions into rows. `base` holds the interface that they share."""
