package io.letomq.jdbc.spi;

import java.util.List;

/** Rows for one table: whole ones to insert, or the keys of those to delete. */
public record Rows<R>(String table, List<Column<R>> columns, List<R> values) {}
