"""JSON that is one whole document, such as trainer_state.json."""
