"""Writes and splits ASN.1 elements."""


def der(tag, *parts):
    content = b"".join(parts)
    size = len(content)
    digits = size.to_bytes((size.bit_length() + 7) // 8, "big")
    return bytes([tag, size] if size < 128 else [tag, 128 + len(digits), *digits]) + content


def der_children(element):
    """The elements inside a constructed one."""
    def measure(data):
        digits = data[1] & 127 if data[1] & 128 else 0
        return 2 + digits, int.from_bytes(data[2:2 + digits], "big") if digits else data[1]
    header, size = measure(element)
    rest, children = element[header:header + size], []
    while rest:
        end = sum(measure(rest))
        children.append(rest[:end])
        rest = rest[end:]
    return children
