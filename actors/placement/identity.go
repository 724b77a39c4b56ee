package placement

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	identityFile   = "identity.json"
	identityFormat = 1
)

// Identity says which member of which cluster a node is, and where it last knew the others
// to be. It lasts as long as the node's data: in the data folder, or for one run.
type Identity struct {
	dir     string
	member  string
	resumed bool

	mutex sync.Mutex
	saved savedIdentity
}

type savedIdentity struct {
	Format  int    `json:"format"`
	Member  string `json:"member"`
	Cluster string `json:"cluster"`
	// Incarnation counts the member's starts.
	Incarnation uint64 `json:"incarnation"`
	// Founder is set for the member that began the cluster.
	Founder bool `json:"founder"`
	// Admitted is set once the member has some of the Raft log, and so may have voted.
	Admitted bool                   `json:"admitted"`
	Peers    map[string]whereabouts `json:"peers"`
	// Checksum covers the rest.
	Checksum uint32 `json:"checksum"`
}

// encode gives the file's text, and sets the checksum.
func (s *savedIdentity) encode() []byte {
	s.Checksum = 0
	bare, _ := json.Marshal(s) // Strings and numbers cannot fail to encode.
	s.Checksum = crc32.ChecksumIEEE(bare)
	text, _ := json.MarshalIndent(s, "", "  ")
	return text
}

// whereabouts is the address of a member in one of its incarnations.
type whereabouts struct {
	Address     string `json:"address"`
	Incarnation uint64 `json:"incarnation"`
}

// LoadIdentity reads the identity in a data folder, or makes up a new one if there is none
// or dir is empty. It writes nothing.
func LoadIdentity(dir string) (*Identity, error) {
	i := &Identity{dir: dir, saved: savedIdentity{Format: identityFormat, Member: newID(), Peers: map[string]whereabouts{}}}
	if dir != "" {
		if err := i.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	i.member = i.saved.Member
	i.saved.Incarnation++
	return i, nil
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

func (i *Identity) path() string { return filepath.Join(i.dir, identityFile) }

func (i *Identity) read() error {
	text, err := os.ReadFile(i.path())
	if err != nil {
		return err
	}
	var saved savedIdentity
	err = json.Unmarshal(text, &saved)
	switch {
	case err == nil && saved.Format != identityFormat:
		return schema.Errorf(schema.CodeUnsupported, "%s has format %d, and this release reads format %d", i.path(), saved.Format, identityFormat)
	case err != nil || !bytes.Equal(saved.encode(), text):
		return schema.Errorf(schema.CodeCorrupt, "%s is damaged", i.path())
	}
	i.saved, i.resumed = saved, true
	return nil
}

// Member is the member's id.
func (i *Identity) Member() string { return i.member }

// Resumed reports an identity that was found in the data folder.
func (i *Identity) Resumed() bool { return i.resumed }

func (i *Identity) durable() bool { return i.dir != "" }

// current is a copy of the identity, in which Peers must not be used.
func (i *Identity) current() savedIdentity {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.saved
}

// update changes the identity and saves it.
func (i *Identity) update(change func(*savedIdentity)) error {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	change(&i.saved)
	return i.save()
}

// locate notes where members are, unless a later incarnation is known to be elsewhere.
func (i *Identity) locate(members ...*messages.Member) error {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	learnt := false
	for _, member := range members {
		if member.Id != i.member && member.Incarnation > i.saved.Peers[member.Id].Incarnation {
			i.saved.Peers[member.Id] = whereabouts{Address: member.Address, Incarnation: member.Incarnation}
			learnt = true
		}
	}
	if !learnt {
		return nil
	}
	return i.save()
}

// forget drops a member that was removed. The file follows at its next change.
func (i *Identity) forget(member string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	delete(i.saved.Peers, member)
}

// addressOf is the last known address of another member, or "".
func (i *Identity) addressOf(member string) string {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.saved.Peers[member].Address
}

// addresses lists the last known addresses of the other members, in no fixed order.
func (i *Identity) addresses() (addresses []string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	for _, peer := range i.saved.Peers {
		addresses = append(addresses, peer.Address)
	}
	return addresses
}

// save replaces the file in one step, so that a crash leaves the old one or the new.
func (i *Identity) save() error {
	if !i.durable() {
		return nil
	}
	path, draft := i.path(), i.path()+".new"
	err := os.WriteFile(draft, i.saved.encode(), 0o600)
	if err == nil {
		err = flush(draft)
	}
	if err == nil {
		err = errors.Join(os.Rename(draft, path), flush(i.dir))
	}
	if err != nil {
		return schema.Errorf(schema.CodeDisk, "cannot write %s: %v", path, err)
	}
	return nil
}

// discard frees the data folder of a member that no cluster has admitted.
func (i *Identity) discard() error {
	if !i.durable() {
		return nil
	}
	return os.Remove(i.path())
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
