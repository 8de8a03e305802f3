package compatibility

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	katib "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// retiredFields are sent by older releases and gone from v0.19. Dowser must still read them.
var retiredFields = schema{
	"api.v1.beta1.GetSuggestionsRequest field 3": "optional int32 request_number",
}

// schema maps each method, field number and enum number that a service can reach to its definition.
type schema map[string]string

func schemaOf(service protoreflect.ServiceDescriptor) schema {
	s := schema{}
	visited := map[protoreflect.FullName]bool{}
	for i := range service.Methods().Len() {
		method := service.Methods().Get(i)
		s[string(method.FullName())] = fmt.Sprintf("%s (stream: %t) to %s (stream: %t)",
			method.Input().FullName(), method.IsStreamingClient(), method.Output().FullName(), method.IsStreamingServer())
		s.addMessage(method.Input(), visited)
		s.addMessage(method.Output(), visited)
	}
	return s
}

func (s schema) addMessage(message protoreflect.MessageDescriptor, visited map[protoreflect.FullName]bool) {
	if visited[message.FullName()] {
		return
	}
	visited[message.FullName()] = true
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		kind := field.Kind().String()
		if inner := field.Message(); inner != nil {
			kind += " " + string(inner.FullName())
			s.addMessage(inner, visited)
		}
		if enum := field.Enum(); enum != nil {
			kind += " " + string(enum.FullName())
			s.addEnum(enum)
		}
		if field.IsPacked() {
			kind += " (packed)"
		}
		// Names never travel, but JSON callers such as grpcurl rely on them.
		s[fmt.Sprintf("%s field %d", message.FullName(), field.Number())] = fmt.Sprintf("%s %s %s", field.Cardinality(), kind, field.Name())
	}
}

func (s schema) addEnum(enum protoreflect.EnumDescriptor) {
	for i := range enum.Values().Len() {
		value := enum.Values().Get(i)
		s[fmt.Sprintf("%s value %d", enum.FullName(), value.Number())] = string(value.Name())
	}
}

func reflectService(t *testing.T, s service, name protoreflect.FullName) protoreflect.ServiceDescriptor {
	t.Helper()
	ctx, conn := dial(t, s)
	stream, err := reflection.NewServerReflectionClient(conn).ServerReflectionInfo(ctx)
	must(t, err)
	must(t, stream.Send(&reflection.ServerReflectionRequest{
		MessageRequest: &reflection.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: string(name)},
	}))
	reply, err := stream.Recv()
	must(t, err)
	if failure := reply.GetErrorResponse(); failure != nil {
		t.Fatalf("reflection on %s: %v", name, failure)
	}

	set := &descriptorpb.FileDescriptorSet{}
	for _, encoded := range reply.GetFileDescriptorResponse().GetFileDescriptorProto() {
		file := &descriptorpb.FileDescriptorProto{}
		must(t, proto.Unmarshal(encoded, file))
		set.File = append(set.File, file)
	}
	files, err := protodesc.NewFiles(set)
	must(t, err)
	found, err := files.FindDescriptorByName(name)
	must(t, err)
	return found.(protoreflect.ServiceDescriptor)
}

func TestWireSchemaEqualsKatibs(t *testing.T) {
	katibService := katib.File_api_proto.Services().ByName("Suggestion")
	want := schemaOf(katibService)
	t.Logf("Katib's service reaches %d methods, fields and enum values", len(want))
	maps.Copy(want, retiredFields)

	forEachAlgorithm(t, func(t *testing.T, algorithm string) {
		got := schemaOf(reflectService(t, startService(t, algorithm), katibService.FullName()))
		union := maps.Clone(want)
		maps.Copy(union, got)
		for _, key := range slices.Sorted(maps.Keys(union)) {
			if got[key] != want[key] {
				t.Errorf("%s: Katib has %q, Dowser has %q", key, want[key], got[key])
			}
		}
	})
}
