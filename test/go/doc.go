// Package compatibility tests Dowser's built services against Katib's own Go code: its Suggestion
// reconciler, its gRPC client, its config reader and its compiled protobuf descriptors.
//
// Run `npm run build` in the repository, then `go test -count=1 ./...` here. Go's test cache cannot
// see the bundles that the child processes load, hence -count=1.
package compatibility
