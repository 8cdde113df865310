"""Long texts, cut into parts that a model can read whole."""

PASSAGE_BYTES = 1000  # about 230 tokens of English; bytes keep other scripts' counts similar


def passages(text: str, size: int = PASSAGE_BYTES) -> list[str]:
    """Parts of even length, of at most `size` bytes, cut at sentence ends where there are any."""
    data = text.strip().encode()
    parts, start = [], 0
    while (left := len(data) - start) > size:
        even = left // -(-left // size)
        low, high = start + even // 2, start + min(size, even * 5 // 4)
        ends = [
            data.rfind(mark.encode(), low, high) + len(mark.encode())
            for mark in (". ", "! ", "? ", "\n", "。")
        ]
        end = max(ends) if max(ends) > low else data.rfind(b" ", low, high)
        if end <= low:
            end = start + even
            while data[end] & 0xC0 == 0x80:  # inside a character
                end -= 1
        parts.append(data[start:end])
        start = end
    return [cut for part in (*parts, data[start:]) if (cut := part.decode().strip())]
