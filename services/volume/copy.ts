import * as fs from "node:fs";
import { confinedTarget } from "./links.js";

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const CHUNK_BYTES = 2 ** 20;
let chunk: Buffer | undefined;

/** Trials run under any user id, and Katib can give the pods no common group. So all may write. */
export function makeOpenFolder(path: fs.PathLike): void {
  fs.mkdirSync(path);
  fs.chmodSync(path, 0o777);
}

function withFile(path: Buffer, flags: string | number, use: (descriptor: number) => void): void {
  const descriptor = fs.openSync(path, flags);
  try {
    use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Not copyFile, which follows links, and which a cancelled call could not interrupt. */
function copyFile(from: Buffer, to: Buffer): void {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const buffer = chunk;
  withFile(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, (source) =>
    withFile(to, "wx", (target) => {
      for (let size = fs.readSync(source, buffer); size > 0; size = fs.readSync(source, buffer))
        fs.writeFileSync(target, buffer.subarray(0, size));
      const { mode, atimeMs, mtimeMs } = fs.fstatSync(source);
      fs.fchmodSync(target, mode & 0o111 ? 0o777 : 0o666);
      // Training code often takes the newest file for the latest checkpoint.
      fs.futimesSync(target, atimeMs / 1000, mtimeMs / 1000);
      fs.fsyncSync(target);
    }),
  );
}

/** Copies what a folder holds into an empty one, following no link. Returns the paths that it left out. */
export function copyContents(from: string, to: string, trialDirectory: string): string[] {
  const leftOut: string[] = [];
  // Paths are bytes, since a file's name need not be UTF-8.
  const under = (folder: Buffer, name: Buffer): Buffer => Buffer.concat([folder, Buffer.from("/"), name]);
  const copyFolder = (sourceFolder: Buffer, targetFolder: Buffer, depth: number): void => {
    for (const name of fs.readdirSync(sourceFolder, "buffer")) {
      const [source, target] = [under(sourceFolder, name), under(targetFolder, name)];
      const entry = fs.lstatSync(source);
      const link = entry.isSymbolicLink() && confinedTarget(fs.readlinkSync(source), depth, trialDirectory);
      if (link) fs.symlinkSync(link, target);
      else if (entry.isFile()) copyFile(source, target);
      else if (entry.isDirectory()) {
        makeOpenFolder(target);
        copyFolder(source, target, depth + 1);
        fs.utimesSync(target, entry.atimeMs / 1000, entry.mtimeMs / 1000);
      } else leftOut.push(source.toString().slice(from.length + 1));
    }
  };
  copyFolder(Buffer.from(from), Buffer.from(to), 0);
  return leftOut;
}
