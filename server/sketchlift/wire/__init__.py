"""The protocol and its client. The extension carries a copy: import only numpy, pyzmq and msgpack here."""
