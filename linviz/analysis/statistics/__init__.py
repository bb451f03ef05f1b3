"""What other samples would have given: inference, resampling and sampling distributions."""
