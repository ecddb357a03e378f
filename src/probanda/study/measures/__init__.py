"""What is reported of a study besides its error rates."""
