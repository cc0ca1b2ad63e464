// The hook is timed beside one of the policy's peers.
import './policy.install';
