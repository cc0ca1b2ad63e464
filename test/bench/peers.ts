export const PEER_PACKAGES = ['cc-safety-net@2.4.5', '@google/gemini-cli-core@0.61.0'];
export const PEERS_FOLDER = 'peers-2.4.5-0.61.0';
