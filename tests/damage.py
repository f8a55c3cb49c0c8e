"""What a failing disk or a power cut does to a file."""

import os

KINDS = ("cut short", "zeros", "one bit", "emptied")


def spoil(file, kind="one bit", at=0.5):
    """Damages the file this far into it. Its time of change stays."""
    content, status = bytearray(file.read_bytes()), file.stat()
    place = int(at * (len(content) - 1))
    if kind == "one bit":
        content[place] ^= 1
    elif kind == "zeros":
        content[place : place + 4096] = bytes(len(content[place : place + 4096]))
    else:
        del content[place if kind == "cut short" else 0 :]
    assert content != file.read_bytes()
    # In place, a file that is mapped into memory would end the process.
    file.unlink()
    file.write_bytes(content)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
