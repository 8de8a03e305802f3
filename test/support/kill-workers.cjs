// Preloaded into a service, so that a test can kill its worker threads with SIGUSR2.
const workers = [];
process.on("worker", (worker) => workers.push(worker));
process.on("SIGUSR2", () => {
  for (const worker of workers.splice(0)) worker.terminate();
});
