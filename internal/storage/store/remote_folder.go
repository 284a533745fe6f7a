package store

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
)

// ListBeside returns, sorted, the addresses of the objects in the same folder as s3://BUCKET/KEY, and none below it.
// Without the right to list the bucket, the error matches fs.ErrPermission.
func ListBeside(ctx context.Context, address string) (found []string, err error) {
	folder := address[:strings.LastIndex(address, "/")+1]
	s, prefix, err := connectFor(ctx, folder)
	if err != nil {
		return nil, err
	}
	err = s.do(ctx, func(client *minio.Client) error {
		found = nil
		for info := range client.ListObjectsIter(ctx, s.name, minio.ListObjectsOptions{Prefix: prefix}) {
			if info.Err != nil {
				return info.Err
			}
			if !strings.HasSuffix(info.Key, "/") {
				found = append(found, folder+strings.TrimPrefix(info.Key, prefix))
			}
		}
		return ctx.Err() // a cancelled listing just stops
	})
	if answerIn(err).StatusCode == http.StatusForbidden {
		err = fs.ErrPermission
	}
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", folder, err)
	}
	slices.Sort(found)
	return found, nil
}
