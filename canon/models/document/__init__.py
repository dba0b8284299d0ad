"""The document model, Canon's default. docs/document-model.md gives its density."""
