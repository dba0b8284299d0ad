"""What the name finder and the nominal tagger share: the network, its training, storage, scores and explanations."""
