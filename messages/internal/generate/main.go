// Command generate compiles the .proto files of the current folder to Go, with no need for protoc.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/bufbuild/protocompile"
	gengo "google.golang.org/protobuf/cmd/protoc-gen-go/internal_gengo"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	request, err := compile()
	if err != nil {
		return err
	}
	plugin, err := protogen.Options{}.New(request)
	if err != nil {
		return err
	}
	for _, file := range plugin.Files {
		if file.Generate {
			gengo.GenerateFile(plugin, file)
		}
	}
	for _, file := range plugin.Response().GetFile() {
		if err := os.WriteFile(filepath.Base(file.GetName()), []byte(file.GetContent()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func compile() (*pluginpb.CodeGeneratorRequest, error) {
	names, err := filepath.Glob("*.proto")
	if err != nil {
		return nil, err
	}
	compiler := protocompile.Compiler{
		Resolver:       protocompile.WithStandardImports(&protocompile.SourceResolver{}),
		SourceInfoMode: protocompile.SourceInfoStandard,
	}
	files, err := compiler.Compile(context.Background(), names...)
	if err != nil {
		return nil, err
	}
	request := &pluginpb.CodeGeneratorRequest{FileToGenerate: names}
	added := map[string]bool{}
	// The generator wants each file after those that it imports.
	var add func(file protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if added[file.Path()] {
			return
		}
		added[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i))
		}
		request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(file))
	}
	for _, file := range files {
		add(file)
	}
	qualifyNames(request)
	return request, nil
}

// qualifyNames registers the files as troupe/NAME. Protobuf panics at start-up if two files
// in a program have one name, and a user's may well be called client.proto.
func qualifyNames(request *pluginpb.CodeGeneratorRequest) {
	qualify := func(name *string) {
		if !strings.Contains(*name, "/") {
			*name = "troupe/" + *name
		}
	}
	for i := range request.FileToGenerate {
		qualify(&request.FileToGenerate[i])
	}
	for _, file := range request.ProtoFile {
		qualify(file.Name)
		for i := range file.Dependency {
			qualify(&file.Dependency[i])
		}
	}
}
