"""Pictures and video in; drawings and crops out."""
