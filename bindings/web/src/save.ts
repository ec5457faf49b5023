/** Has the browser save a file. It never passes through a server. */
export function save(name: string, content: string | Uint8Array): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser reads it after this returns.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
