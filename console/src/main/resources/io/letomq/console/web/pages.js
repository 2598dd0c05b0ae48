// Every page of the console, in the order of the navigation.
import { addressesPage, addressPage } from './addresses.js';
import { clusterPage } from './cluster.js';
import { connectionsPage } from './connections.js';
import { deadLettersPage } from './dead-letters.js';
import { divertsPage } from './diverts.js';
import { historyPage } from './history.js';
import { mqttPage, mqttSessionPage } from './mqtt.js';
import { overviewPage } from './overview.js';
import { queuePage, queuesPage } from './queues.js';
import { searchPage } from './search.js';
import { storePage } from './store.js';
import { transactionsPage } from './transactions.js';
import { usersPage } from './users.js';

/**
 * @typedef {object} Page
 * @property {Node[]} nodes
 * @property {() => Promise<unknown>} refresh is cheap, and repeats
 * @property {() => Promise<unknown>} [load] reads the store, so it runs only at first, after each change made here, and when refresh
 *   returns something else than before
 */

/**
 * @typedef {object} Section
 * @property {string} path
 * @property {string} [title] without one it is not in the navigation
 * @property {() => Page} list the page at #/path
 * @property {(name: string) => Page} [item] the page at #/path/name
 */

/** @type {Section[]} */
export const SECTIONS = [
  { path: '', title: 'Overview', list: overviewPage },
  { path: 'queues', title: 'Queues', list: queuesPage, item: queuePage },
  { path: 'addresses', title: 'Addresses', list: addressesPage, item: addressPage },
  { path: 'diverts', title: 'Diverts', list: divertsPage },
  { path: 'dead-letters', title: 'Dead letters', list: deadLettersPage },
  { path: 'search', title: 'Search', list: searchPage },
  { path: 'history', list: searchPage, item: historyPage },
  { path: 'connections', title: 'Connections', list: connectionsPage },
  { path: 'mqtt', title: 'MQTT', list: mqttPage, item: mqttSessionPage },
  { path: 'transactions', title: 'Transactions', list: transactionsPage },
  { path: 'cluster', title: 'Cluster', list: clusterPage },
  { path: 'store', title: 'Store', list: storePage },
  { path: 'users', title: 'Users', list: usersPage },
];
