"""Files on disk: tables, shards, hashes, tensors and predictions."""
