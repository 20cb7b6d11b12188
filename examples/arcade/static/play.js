// Starts the game's WebAssembly, and gives it sound. All else is done from Go.
"use strict";

let audio;
for (const gesture of ["keydown", "pointerup"]) {
  addEventListener(gesture, () => (audio ??= new AudioContext()), { once: true });
}

// Plays a sweep between two pitches, and returns an object whose stop() fades it out.
globalThis.playTone = (wave, from, to, seconds, volume) => {
  if (audio?.state !== "running" || document.hidden || !document.getElementById("sound").checked) return null;
  const now = audio.currentTime;
  const source = new OscillatorNode(audio, { type: wave });
  const envelope = new GainNode(audio);
  const fader = new GainNode(audio);
  source.frequency.setValueAtTime(from, now).exponentialRampToValueAtTime(to, now + seconds);
  envelope.gain.setValueAtTime(volume, now).exponentialRampToValueAtTime(0.0005, now + seconds);
  source.connect(envelope).connect(fader).connect(audio.destination);
  source.start(now);
  source.stop(now + seconds);
  return { stop: () => fader.gain.setTargetAtTime(0, audio.currentTime, 0.015) };
};

(async () => {
  let reason = "The browser's console says why.";
  try {
    const go = new Go();
    const { instance } = await WebAssembly.instantiateStreaming(fetch("game.wasm"), go.importObject);
    await go.run(instance);
  } catch (error) {
    reason = String(error);
  }
  document.body.dataset.state = "failed";
  document.getElementById("notice").hidden = false;
  document.getElementById("headline").textContent = "The game has stopped";
  document.getElementById("detail").textContent = "Check that the arcade is still running, and try again.";
  document.getElementById("cause").textContent = reason;
})();
