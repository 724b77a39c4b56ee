package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/process"
)

//go:embed ignite/pom.xml ignite/src
var igniteSources embed.FS

// igniteBuild is the Java driver with one version of Ignite, chosen by a Maven profile.
type igniteBuild struct{ profile string }

// classPath builds the driver, once for each version of its sources, in the user's cache folder.
func (b igniteBuild) classPath(ctx context.Context) (string, error) {
	digest := sha256.New()
	sources, _ := fs.Glob(igniteSources, "ignite/src/*") // The pattern is valid, and embedded files can be read.
	for _, name := range append(sources, "ignite/pom.xml") {
		content, _ := igniteSources.ReadFile(name)
		digest.Write(content)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "troupe-bench", fmt.Sprintf("%x%s", digest.Sum(nil)[:8], b.profile))
	if _, err := os.Stat(dir); err != nil {
		if err := b.compile(ctx, dir); err != nil {
			return "", err
		}
	}
	target := filepath.Join(dir, "ignite", "target")
	return filepath.Join(target, "classes") + string(os.PathListSeparator) + filepath.Join(target, "dependency", "*"), nil
}

// compile makes dir only when it has succeeded.
func (b igniteBuild) compile(ctx context.Context, dir string) error {
	maven, err := findProgram("mvn")
	if err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d", dir, os.Getpid())
	defer os.RemoveAll(partial)
	if err := os.CopyFS(partial, igniteSources); err != nil {
		return err
	}
	command := exec.CommandContext(ctx, maven, "--batch-mode", "--quiet", "--file", filepath.Join(partial, "ignite"), "compile")
	if b.profile != "" {
		command.Args = append(command.Args, "--activate-profiles", b.profile)
	}
	if output, err := command.CombinedOutput(); err != nil {
		return missingError{fmt.Sprintf("Maven could not build the driver: %s", output)}
	}
	return os.Rename(partial, dir)
}

// javaOptions opens the packages that Ignite's manual lists for Java 17, and keeps it off the network.
func javaOptions(classPath string) []string {
	options := []string{
		"-cp", classPath, "-XX:+UseG1GC", "-Duser.timezone=UTC", "-Djava.net.preferIPv4Stack=true",
		"-DIGNITE_UPDATE_NOTIFIER=false", "-DIGNITE_NO_ASCII=true", "-DIGNITE_PERFORMANCE_SUGGESTIONS_DISABLED=true",
	}
	for opened := range strings.FieldsSeq(`java.base/jdk.internal.access java.base/jdk.internal.misc java.base/sun.nio.ch
		java.base/sun.util.calendar java.management/com.sun.jmx.mbeanserver jdk.management/com.sun.management.internal
		java.base/sun.reflect.generics.reflectiveObjects java.base/java.io java.base/java.nio java.base/java.net
		java.base/java.util java.base/java.util.concurrent java.base/java.util.concurrent.locks
		java.base/java.util.concurrent.atomic java.base/java.lang java.base/java.lang.invoke java.base/java.math
		java.sql/java.sql java.base/java.lang.reflect java.base/java.time java.base/java.text java.management/sun.management`) {
		options = append(options, "--add-opens="+opened+"=ALL-UNNAMED")
	}
	return options
}

func (b igniteBuild) start(ctx context.Context, at *site) (system, error) {
	java, err := findProgram("java")
	if err != nil {
		return nil, err
	}
	classPath, err := b.classPath(ctx)
	if err != nil {
		return nil, err
	}
	const portsEach = 3 // For discovery, for other nodes, and for clients.
	ports, err := process.FreePorts(portsEach * at.nodes)
	if err != nil {
		return nil, err
	}
	launch := func(args ...string) (*process.Process, error) {
		p, err := at.processes.Start(ctx, at.dir, java, append(javaOptions(classPath), args...)...)
		if err == nil {
			_, err = p.ReceiveUntil("ready")
		}
		return p, err
	}
	driverArgs := []string{"Driver", fmt.Sprint(at.data.Seed), strconv.Itoa(at.data.Size), strconv.Itoa(at.backups), ports[0]}
	begun := time.Now()
	for own := range slices.Chunk(ports, portsEach) {
		if _, err := launch("Server", ports[0], own[0], own[1], own[2], strconv.FormatBool(at.durable), strconv.Itoa(at.backups)); err != nil {
			return nil, err
		}
		driverArgs = append(driverArgs, own[2])
	}
	at.startup = time.Since(begun)
	driver, err := launch(driverArgs...)
	if err != nil {
		return nil, err
	}
	return newIgniteSystem(at.processes[:at.nodes], driver), nil
}
