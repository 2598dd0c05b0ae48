/** What a SQL dialect must pass besides the storage contract, and a node to try it with. */
package io.letomq.testkit.sql;
