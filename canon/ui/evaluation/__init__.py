"""The parts of the Evaluate and Error analysis pages."""
