// Reading the ZIP archive that the server wrote: no comment, no encryption, every member deflated.
const END_RECORD = 22;

// Returns a map from each member's name to a function that unpacks it into a Blob.
export async function membersOf(blob) {
  const bytes = new DataView(await blob.arrayBuffer());
  const [short, long] = [(at) => bytes.getUint16(at, true), (at) => bytes.getUint32(at, true)];
  const members = new Map();
  const end = bytes.byteLength - END_RECORD;
  for (let at = long(end + 16); at < end; at += 46 + short(at + 28) + short(at + 30) + short(at + 32)) {
    const name = new TextDecoder().decode(new Uint8Array(bytes.buffer, at + 46, short(at + 28)));
    const header = long(at + 42);
    const start = header + 30 + short(header + 26) + short(header + 28);
    const packed = blob.slice(start, start + long(at + 20));
    members.set(name, () => new Response(packed.stream().pipeThrough(new DecompressionStream("deflate-raw"))).blob());
  }
  return members;
}
