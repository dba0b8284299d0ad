"""An import path that the manual of release 1.0.0 shows. Prefer the names in `canon` itself."""
