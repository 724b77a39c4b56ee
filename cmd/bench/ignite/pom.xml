<?xml version="1.0" encoding="UTF-8"?>
<!-- The driver through which troupe-bench runs Apache Ignite. Compiler warnings fail the build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.github.troupe-db</groupId>
  <artifactId>bench-ignite</artifactId>
  <version>1</version>

  <properties>
    <ignite.version>2.18.0</ignite.version>
    <ignite.engine>ignite-calcite</ignite.engine>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.ignite</groupId>
      <artifactId>ignite-core</artifactId>
      <version>${ignite.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.ignite</groupId>
      <artifactId>${ignite.engine}</artifactId>
      <version>${ignite.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The H2 engine, in the last release for which Maven Central serves it. -->
    <profile>
      <id>h2</id>
      <properties>
        <ignite.version>2.17.0</ignite.version>
        <ignite.engine>ignite-indexing</ignite.engine>
      </properties>
    </profile>
  </profiles>

  <build>
    <sourceDirectory>src</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <failOnWarning>true</failOnWarning>
          <compilerArgs>
            <arg>-Xlint:all,-processing,-path,-classfile</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
