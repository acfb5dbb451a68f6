"""From what the artist drew to a drawing that the server takes."""
