"""The model that users call, which joins prediction to learning."""
