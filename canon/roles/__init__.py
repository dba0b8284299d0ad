"""Who people are and who they are with: a pass over the documents, after sampling."""
