/** Seeded histories of the real engine on a real store, with faults, judged by a model. */
package io.letomq.testkit.simulation;
