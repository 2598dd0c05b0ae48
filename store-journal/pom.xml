<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.letomq</groupId>
    <artifactId>leto</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>leto-store-journal</artifactId>
  <description>The store that keeps messages in append-only files.</description>

  <dependencies>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-broker-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-testkit</artifactId>
      <scope>test</scope>
    </dependency>
      <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-migrations</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
