package coordinator

import (
	"regexp"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// changeUser runs CREATE, ALTER or DROP USER, GRANT or REVOKE.
func (s *statement) changeUser(command *sql.ChangeUser) error {
	catalog := s.service.config.Placement.Catalog()
	if !catalog.HasUsers() {
		return schema.Errorf(schema.CodeUnsupported, "this cluster is open to everyone on its machine; to have users, start it with --security")
	}
	edit := &schema.Edit{Base: catalog.Version}
	existing, creating := catalog.User(command.Name), command.Action == sql.CreateUser
	switch {
	case command.Optional && creating == (existing != nil):
	case creating && existing != nil:
		return schema.Errorf(schema.CodeAlreadyExists, "user %s already exists", existing.Name)
	case !creating && existing == nil:
		return schema.Errorf(schema.CodeBadArgument, "there is no user %s", command.Name)
	case command.Action == sql.DropUser:
		edit.DropUsers = []string{existing.Name}
	default:
		user := schema.User{Name: command.Name, Created: catalog.Version + 1}
		if !creating {
			user = *existing
		}
		if err := s.revise(&user, command); err != nil {
			return err
		}
		edit.Users = []*schema.User{&user}
	}
	return s.define(edit)
}

func (s *statement) revise(user *schema.User, command *sql.ChangeUser) error {
	named := func(grant schema.Grant) bool { return slices.Contains(command.Grants, grant) }
	switch command.Action {
	case sql.Grant:
		user.Grants = append(slices.DeleteFunc(slices.Clone(user.Grants), named), command.Grants...)
	case sql.Revoke:
		user.Grants = slices.DeleteFunc(slices.Clone(user.Grants), named)
		return checkRevoked(user, command.Grants)
	default:
		password := command.Password(s.arguments)
		if len(password) == 0 || len(password) > schema.MaxPasswordBytes {
			return schema.Errorf(schema.CodeBadArgument, "a password is a string of 1 to %d bytes", schema.MaxPasswordBytes)
		}
		user.PasswordHash = access.HashPassword(password)
	}
	return nil
}

// checkRevoked refuses a REVOKE that would seem to work and take nothing away.
func checkRevoked(user *schema.User, revoked []schema.Grant) error {
	for _, gone := range revoked {
		for _, kept := range user.Grants {
			if kept.Includes(gone.Right, gone.Schema) {
				return schema.Errorf(schema.CodeBadArgument, "user %s would keep %s through %s; revoke that", user.Name, gone, kept)
			}
		}
	}
	return nil
}

// userRows is SYS.USERS.
func (s *Service) userRows() (rows []schema.Row) {
	for _, user := range s.config.Placement.Catalog().Users() {
		rights := make([]string, len(user.Grants))
		for i, grant := range user.Grants {
			rights[i] = grant.String()
		}
		rows = append(rows, row(user.Name, strings.Join(rights, ", ")))
	}
	return rows
}

// beforePassword matches what may be followed by a password, in a statement that may well be misspelt.
var beforePassword = regexp.MustCompile(`(?is)\b(CREATE|ALTER)\s+USER\s+(IF\s+NOT\s+EXISTS\s+)?\w*|\b(USER|ROLE|SET|GRANT)\b.*?\b(PASSWORD|IDENTIFIED)\b`)

// withoutPassword cuts a statement short of any password. It is quick for a lone query or write.
func withoutPassword(text string) string {
	for _, word := range [...]string{"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"} {
		if strings.EqualFold(text[:min(len(word), len(text))], word) && !strings.Contains(text, ";") {
			return text
		}
	}
	if match := beforePassword.FindStringIndex(text); match != nil {
		return text[:match[1]] + " ..."
	}
	return text
}
