/** The text of a file as editors save it: UTF-8, or UTF-16 with a byte order mark. Throws on anything else. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error("its encoding must be UTF-8 or UTF-16");
  }
}
