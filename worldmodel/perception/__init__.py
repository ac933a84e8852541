"""From frames to scenes: entities, layers, tracking and budget bars. It reads no theory."""
