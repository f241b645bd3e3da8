"""The pipeline that builds a pack from a user's labels, encoder and word vectors."""
