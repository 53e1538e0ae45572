import pytest

from autoresearch.repo.symbols.outline import outline_of

# Each model is "name | fields | indexes | relations".
CASES = {
    "django.py": (
        "class User(models.Model):\n email = CharField(unique=True)\n team = ForeignKey(Team)",
        ["User | email, team | email (unique) | ForeignKey: team"],
    ),
    "alchemy.py": (
        'class User(Base):\n __tablename__ = "users"\n id = Column(primary_key=True)',
        ["User | id | id (pk) | "],
    ),
    "plain.py": ("class User(BaseModel):\n id: int", []),
    "typeorm.ts": (
        "@Entity()\nexport class User {\n@PrimaryColumn() id: number;\n"
        "@OneToMany(() => Post) posts: Post[];\n}",
        ["User | id, posts | id (pk) | OneToMany: posts"],
    ),
    "gorm.go": (
        'package a\ntype User struct {\nID int `gorm:"primaryKey"`\nName string `gorm:"index"`\n}',
        ["User | ID, Name | ID (pk), Name (index) | "],
    ),
    "Jpa.java": (
        "@Entity class User { @Id long id; @ManyToOne Team team; }",
        ["User | id, team | id (pk) | ManyToOne: team"],
    ),
    "rails.rb": (
        "class User < ApplicationRecord\nhas_many :posts\nend",
        ["User | posts |  | has_many: posts"],
    ),
    "Ef.cs": ('[Table("u")] class User { [Key] public int Id { get; set; } }', ["User | Id | Id (pk) | "]),
    "eloquent.php": ("<?php class User extends Model {}", ["User |  |  | "]),
    "diesel.rs": ("#[derive(Queryable)]\nstruct User { id: i32 }", ["User | id |  | "]),
}


@pytest.mark.parametrize("path", CASES)
def test_models(path):
    text, expected = CASES[path]
    models = outline_of(path, text).models
    assert [
        " | ".join([m.name, *map(", ".join, (m.fields, m.indexes, m.relations))]) for m in models
    ] == expected
