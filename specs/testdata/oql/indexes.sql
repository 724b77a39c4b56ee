CREATE INDEX users_age ON users (age);
CREATE INDEX users_first ON users (firstName);
CREATE INDEX users_score ON users (score);
CREATE INDEX users_joined ON users (joined);
CREATE INDEX orders_user ON orders (userId);
