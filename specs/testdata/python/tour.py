"""Uses Troupe through PyMySQL and SQLAlchemy at the URL given. A surprise ends it with an exception."""

import sys
from datetime import datetime
from decimal import Decimal

import sqlalchemy as sa

AWKWARD = "it's a \\ \"naïve\" 🎭 100%\n\\'"


def expect(wanted: object, found: object) -> None:
    if wanted != found:
        raise AssertionError(f"wanted {wanted!r}, found {found!r}")


def create(engine: sa.engine.Engine) -> None:
    metadata = sa.MetaData()
    sa.Table(
        "Purchase",
        metadata,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("code", sa.String(40), nullable=False, unique=True),
        sa.Column("total", sa.Numeric(10, 2), index=True),
        sa.Column("paid", sa.Boolean),
        sa.Column("at", sa.DateTime),
        sa.Column("scan", sa.LargeBinary),
    )
    metadata.create_all(engine)


def reflect(engine: sa.engine.Engine) -> sa.Table:
    inspector = sa.inspect(engine)
    expect(["Purchase"], inspector.get_table_names())
    expect(["id"], inspector.get_pk_constraint("Purchase")["constrained_columns"])
    expect([(["code"], True), (["total"], False)], [(i["column_names"], i["unique"]) for i in inspector.get_indexes("Purchase")])
    table = sa.Table("Purchase", sa.MetaData(), autoload_with=engine)
    expect(["INTEGER", "VARCHAR", "DECIMAL", "TINYINT", "DATETIME", "VARBINARY"], [type(c.type).__name__ for c in table.columns])
    expect([False, False, True, True, True, True], [c.nullable for c in table.columns])
    return table


def use(engine: sa.engine.Engine, table: sa.Table) -> None:
    row = {"code": AWKWARD, "total": Decimal("12.30"), "paid": True, "at": datetime(2031, 2, 28, 1, 2, 3, 450000), "scan": b"\xff'\\\x00"}
    with engine.begin() as connection:
        (key,) = connection.execute(table.insert().values(row)).inserted_primary_key
        connection.execute(table.insert(), [{"code": "a", "scan": b"cafe"}, {"code": "b", "scan": None}])
    try:
        with engine.begin() as connection:
            connection.execute(table.delete().where(table.c.id == key))
            connection.execute(table.insert().values(code="a"))
    except sa.exc.IntegrityError:
        pass
    with engine.connect() as connection:
        expect([(key, *row.values())], connection.execute(table.select().where(table.c.code == AWKWARD)).all())
        expect(b"cafe", connection.execute(sa.select(table.c.scan).where(table.c.code == "a")).scalar())


def main() -> None:
    engine = sa.create_engine(sys.argv[1])
    create(engine)
    table = reflect(engine)
    use(engine, table)
    table.drop(engine)


if __name__ == "__main__":
    main()
