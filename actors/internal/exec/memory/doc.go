// Package memory accounts for the working memory of queries. A node has one
// [Pool], each query on it a [Budget], and each operator an [Account].
//
// Nothing is allocated here: operators measure what they hold and ask whether
// they may go on. The answer "no" tells them to spill.
package memory
