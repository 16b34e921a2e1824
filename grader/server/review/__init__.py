"""The review pages: the queue, one student's desk, groups of like cases, and publishing."""

from fastapi import APIRouter

router = APIRouter()
