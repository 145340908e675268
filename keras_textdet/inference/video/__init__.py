"""What carries over from frame to frame: still regions, tracks, redaction and subtitles."""
