import { getAvailableBackends } from './index.js';

if (!getAvailableBackends().includes('bubblewrap')) {
  console.warn('sample-sandbox-sdk: install bubblewrap to contain commands');
}
