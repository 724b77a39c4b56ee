CREATE INDEX users_age ON users (age);
CREATE INDEX users_first ON users (firstName);
CREATE INDEX users_score ON users (score);
CREATE INDEX users_joined ON users (joined);
CREATE INDEX orders_user ON orders (userId);
CREATE INDEX users_city ON /users u (u.address.city), HASH INDEX users_zip ON /users u (u.address.zip),
  INDEX users_upper ON /users u (u.firstName.toUpperCase()), INDEX users_names ON /users u (u.name['first', 'middle']),
  INDEX users_tag ON /users u, u.tags t (t), INDEX users_dependent ON /users u, u.dependents d (d.name),
  INDEX users_dependent_age ON /users u, u.dependents d (d.age), INDEX users_toy ON /users u, u.dependents d, d.toys t (t),
  INDEX orders_ship ON /orders o (o.ship[*]), KEY INDEX orders_id ON /orders o (o.id), INDEX docs_v ON /docs d (d.v);
