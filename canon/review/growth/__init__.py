"""Adding mentions to a finished result, without sampling the earlier ones again."""
