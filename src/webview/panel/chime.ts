const NOTES_HZ = [660, 880];
const STEP_S = 0.11;
const FADE_S = 0.35;

/** Two soft rising notes. */
export function chime(): void {
  const audio = new AudioContext();
  NOTES_HZ.forEach((frequency, index) => {
    const start = index * STEP_S;
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.12, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, start + FADE_S);
    const note = new OscillatorNode(audio, { frequency });
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + FADE_S);
  });
  // A sound that the browser holds back must not play later, when its card has gone.
  setTimeout(() => void audio.close(), 1000);
}
