package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/troupe-db/troupe/schema"
)

// Doorkeeper checks passwords for one node. It is safe for concurrent use.
type Doorkeeper struct {
	catalog func() *schema.Catalog
	// hashing bounds the memory and the cores that strangers can keep busy.
	hashing *semaphore.Weighted
	// proofs has, by user, a quick keyed digest of the password last accepted and its hash.
	// It spares further connections and HTTP requests the slow hash, and lets them past a queue of guesses.
	proofs   sync.Map
	proofKey []byte
}

// NewDoorkeeper admits the users of the latest catalog, which may be nil while the node has none.
func NewDoorkeeper(catalog func() *schema.Catalog) *Doorkeeper {
	cores := int64(max(runtime.GOMAXPROCS(0)/4, 1))
	return &Doorkeeper{catalog: catalog, hashing: semaphore.NewWeighted(cores), proofKey: []byte(rand.Text())}
}

// LogIn fails with CodeBadLogin alike for an unknown user and a wrong password.
func (d *Doorkeeper) LogIn(ctx context.Context, name, password string) (*Caller, error) {
	catalog := d.catalog()
	switch {
	case catalog == nil || !catalog.HasUsers():
		return nil, schema.Errorf(schema.CodeUnavailable, "the node is still starting")
	case name == "":
		return nil, schema.Errorf(schema.CodeBadLogin, "this cluster needs a user and a password")
	}
	user := catalog.User(name)
	if user == nil {
		user = &schema.User{}
	}
	if proof := d.proof(user, password); !d.remembers(user, proof) {
		if err := d.verify(ctx, user, password); err != nil {
			return nil, err
		}
		d.proofs.Store(user.Name, proof)
	}
	return &Caller{name: user.Name, created: user.Created, catalog: d.catalog}, nil
}

func (d *Doorkeeper) proof(user *schema.User, password string) []byte {
	digest := hmac.New(sha256.New, d.proofKey)
	digest.Write([]byte(user.PasswordHash + "\n" + password))
	return digest.Sum(nil)
}

func (d *Doorkeeper) remembers(user *schema.User, proof []byte) bool {
	last, found := d.proofs.Load(user.Name)
	return found && hmac.Equal(last.([]byte), proof)
}

func (d *Doorkeeper) verify(ctx context.Context, user *schema.User, password string) error {
	if d.hashing.Acquire(ctx, 1) != nil {
		return schema.Errorf(schema.CodeUnavailable, "the node is busy with other logins")
	}
	defer d.hashing.Release(1)
	if !matches(user.PasswordHash, password) {
		return schema.Errorf(schema.CodeBadLogin, "wrong user or password")
	}
	return nil
}
