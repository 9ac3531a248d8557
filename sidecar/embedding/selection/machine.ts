import { readdir, readFile, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { cpus, release } from "node:os";
import { dirname, join } from "node:path";
import { usableCores } from "../../cores.ts";
import { tensorFlowFolder } from "../../learning/native/installation.ts";
import { version } from "../../version.ts";

const VARIABLES = /^(CUDA_VISIBLE_DEVICES|NVIDIA_VISIBLE_DEVICES|LD_LIBRARY_PATH|VK_.*)$/;

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
const textOf = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");
const textsIn = async (folder: string, file: string): Promise<string[]> =>
  Promise.all((await namesIn(folder)).map((name) => textOf(join(folder, name, file))));
const changedAt = (path: string): Promise<number> =>
  stat(path).then(
    ({ mtimeMs }) => mtimeMs,
    () => 0,
  );

/** Changes when the hardware, a driver, a system library or a runtime does. Reads only a few small files. */
export async function machineFingerprint(): Promise<unknown> {
  const onnx = dirname(createRequire(import.meta.url).resolve("onnxruntime-node/package.json"));
  const tensorFlow = tensorFlowFolder();
  return Promise.all([
    [version, process.platform, process.arch, release(), cpus()[0]?.model, usableCores()],
    Object.entries(process.env)
      .filter(([name]) => VARIABLES.test(name))
      .sort(),
    textOf(join(onnx, "package.json")),
    // The CUDA provider is a file that is added here.
    readdir(join(onnx, "bin"), { recursive: true }).catch(() => []),
    tensorFlow && textOf(join(tensorFlow, "package.json")),
    tensorFlow && namesIn(join(tensorFlow, "lib")),
    tensorFlow && namesIn(join(tensorFlow, "deps/lib")),
    namesIn("/dev").then((names) => names.filter((name) => /^(nvidia\d+|dxg|kfd)$/.test(name))),
    namesIn("/dev/dri"),
    textOf("/proc/driver/nvidia/version"),
    namesIn("/proc/driver/nvidia/gpus"),
    textsIn("/sys/class/drm", "device/device"),
    changedAt("/etc/ld.so.cache"),
    changedAt(join(process.env.SystemRoot ?? "/", "System32/DriverStore/FileRepository")),
  ]);
}
